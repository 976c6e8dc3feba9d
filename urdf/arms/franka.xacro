<?xml version="1.0"?>
<!-- Franka FR3 and Panda. Joint figures: frankarobotics/franka_description (Apache-2.0). -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- An orange Z on the side of the upper arm. -->
  <xacro:macro name="logo" params="y z">
    <xacro:block size="0.07 0.02 0.004" xyz="0 ${y - 0.04} ${z}" colour="orange" solid="false"/>
    <xacro:block size="0.1 0.02 0.004" xyz="0 ${y} ${z}" rpy="0 0 ${copysign(1, z)}"
                 colour="orange" solid="false"/>
    <xacro:block size="0.07 0.02 0.004" xyz="0 ${y + 0.04} ${z}" colour="orange" solid="false"/>
  </xacro:macro>

  <xacro:macro name="region" params="index">
    <xacro:property name="scale" value="${s[index]}" scope="parent"/>
    <xacro:property name="shell" value="${shells.split()[index]}" scope="parent"/>
  </xacro:macro>

  <!-- The Panda, which its vendor calls fer, differs from the FR3 only in its limits. -->
  <xacro:arg name="panda" default="false"/>
  <!-- scales and shells give the size and colour of six regions: the base, upper arm, elbow,
       forearm, wrist and flange. The real arm is the default. -->
  <xacro:macro name="franka" params="logo:=false scales:='1 1 1 1 1 1' seam:=black cap:=dark
                                     shells:='white white white white white silver'">
    <xacro:property name="s" value="${[float(v) for v in scales.split()]}"/>
    <xacro:property name="model" value="fr3"/>
    <xacro:if value="$(arg panda)"><xacro:property name="model" value="fer"/></xacro:if>
    <xacro:property name="m" value="${['fr3', 'fer'].index(model)}"/>
    <xacro:region index="0"/>
    <link name="${model}_link0">
      <xacro:block size="0.22 0.18 0.03" xyz="-0.04 0 0.016" colour="${cap}"/>
      <xacro:rod a="0 0 0.03" b="0 0 0.14" radius="0.075" colour="${shell}"/>
      <xacro:block size="0.1 0.13 0.08" xyz="-0.08 0 0.07" colour="${shell}"/>
    </link>
    <xacro:revolute name="${model}_joint1" parent="${model}_link0" child="${model}_link1"
                    xyz="0 0 ${0.333 * s[0]}" rpy="0 0 0"
                    travel="${['-2.7437 2.7437', '-2.8973 2.8973'][m]}" velocity="${[2.62, 2.175][m]}" effort="87"/>
    <link name="${model}_link1">
      <xacro:weight kg="3" xyz="0 0 -0.08"/>
      <xacro:rod a="0 0 -0.193" b="0 0 -0.18" radius="0.064" colour="${seam}" solid="false"/>
      <xacro:rod a="0 0 -0.18" b="0 0 -0.03" radius="0.06" colour="${shell}"/>
      <xacro:rod a="0 -0.095 0" b="0 -0.003 0" radius="0.062" colour="${shell}"/>
      <xacro:ball radius="0.055" xyz="0 -0.08 0" colour="${shell}" solid="false"/>
    </link>
    <xacro:revolute name="${model}_joint2" parent="${model}_link1" child="${model}_link2"
                    xyz="0 0 0" rpy="${-pi/2} 0 0"
                    travel="${['-1.7837 1.7837', '-1.7628 1.7628'][m]}" velocity="${[2.62, 2.175][m]}" effort="87"/>
    <xacro:region index="1"/>
    <link name="${model}_link2">
      <xacro:weight kg="3" xyz="0 -0.08 0"/>
      <xacro:rod a="0 0 -0.004" b="0 0 0.004" radius="0.064" colour="${seam}" solid="false"/>
      <xacro:rod a="0 0 0.003" b="0 0 0.095" radius="0.062" colour="${shell}"/>
      <xacro:ball radius="0.055" xyz="0 0 0.08" colour="${shell}" solid="false"/>
      <xacro:rod a="0 -0.03 0" b="0 -0.195 0" radius="0.058" colour="${shell}"/>
      <xacro:if value="${logo}">
        <xacro:logo y="-0.125" z="0.059"/>
        <xacro:logo y="-0.125" z="-0.059"/>
      </xacro:if>
    </link>
    <!-- Where a joint lies between two regions, the last term keeps their shells together. -->
    <xacro:revolute name="${model}_joint3" parent="${model}_link2" child="${model}_link3"
                    xyz="0 ${-0.316 * s[1] + 0.122 * (s[1] - s[2])} 0" rpy="${pi/2} 0 0"
                    travel="${['-2.9007 2.9007', '-2.8973 2.8973'][m]}" velocity="${[2.62, 2.175][m]}" effort="87"/>
    <xacro:region index="2"/>
    <link name="${model}_link3">
      <xacro:weight kg="2.5" xyz="0.03 0 -0.04"/>
      <xacro:rod a="0 0 -0.122" b="0 0 -0.11" radius="0.06" colour="${seam}" solid="false"/>
      <xacro:rod a="0 0 -0.11" b="0 0 -0.06" radius="0.056" colour="${shell}"/>
      <xacro:rod a="0 0.01 -0.075" b="0.0825 0.045 0" radius="0.05" colour="${shell}"/>
      <xacro:ball radius="0.056" xyz="0 0 -0.065" colour="${shell}" solid="false"/>
      <xacro:rod a="0.0825 0.003 0" b="0.0825 0.095 0" radius="0.055" colour="${shell}"/>
    </link>
    <xacro:revolute name="${model}_joint4" parent="${model}_link3" child="${model}_link4"
                    xyz="${0.0825 * s[2]} 0 0" rpy="${pi/2} 0 0"
                    travel="${['-3.0421 -0.1518', '-3.0718 -0.0698'][m]}" velocity="${[2.62, 2.175][m]}" effort="87"/>
    <link name="${model}_link4">
      <xacro:weight kg="2.5" xyz="-0.04 0.05 0"/>
      <xacro:rod a="0 0 -0.004" b="0 0 0.004" radius="0.057" colour="${seam}" solid="false"/>
      <xacro:rod a="0 0 0.003" b="0 0 0.095" radius="0.055" colour="${shell}"/>
      <xacro:rod a="0 0 0.045" b="-0.0825 0.075 0.01" radius="0.05" colour="${shell}"/>
      <xacro:ball radius="0.055" xyz="-0.0825 0.07 0" colour="${shell}" solid="false"/>
      <xacro:rod a="-0.0825 0.07 0" b="-0.0825 0.125 0" radius="0.055" colour="${shell}"/>
    </link>
    <xacro:revolute name="${model}_joint5" parent="${model}_link4" child="${model}_link5"
                    xyz="${-0.0825 * s[2]} ${0.384 * s[2] + 0.26 * (s[3] - s[2])} 0" rpy="${-pi/2} 0 0"
                    travel="${['-2.8065 2.8065', '-2.8973 2.8973'][m]}" velocity="${[5.26, 2.61][m]}" effort="12"/>
    <xacro:region index="3"/>
    <link name="${model}_link5">
      <xacro:weight kg="2.5" xyz="0 0.03 -0.11"/>
      <xacro:rod a="0 0 -0.26" b="0 0 -0.248" radius="0.057" colour="${seam}" solid="false"/>
      <xacro:rod a="0 0 -0.248" b="0 0 -0.15" radius="0.053" colour="${shell}"/>
      <xacro:rod a="0 0.02 -0.17" b="0 0.075 -0.01" radius="0.032" colour="${shell}"/>
      <xacro:rod a="0 0.04 0" b="0 0.11 0" radius="0.047" colour="${shell}"/>
      <xacro:if value="${logo}">
        <xacro:rod a="0 0 -0.235" b="0 0 -0.17" radius="0.0545" colour="orange" solid="false"/>
      </xacro:if>
    </link>
    <xacro:revolute name="${model}_joint6" parent="${model}_link5" child="${model}_link6"
                    xyz="0 ${0.04 * (s[3] - s[4])} 0" rpy="${pi/2} 0 0"
                    travel="${['0.5445 4.5169', '-0.0175 3.7525'][m]}" velocity="${[4.18, 2.61][m]}" effort="12"/>
    <xacro:region index="4"/>
    <link name="${model}_link6">
      <xacro:weight kg="1.5" xyz="0.05 0 0"/>
      <xacro:rod a="0 0 -0.04" b="0 0 0.035" radius="0.045" colour="${shell}"/>
      <xacro:rod a="0 0 0" b="0.088 0 0" radius="0.038" colour="${shell}"/>
      <xacro:rod a="0.088 -0.05 0" b="0.088 0.06 0" radius="0.044" colour="${shell}"/>
      <xacro:rod a="0.088 0.06 0" b="0.088 0.075 0" radius="0.036" colour="${cap}" solid="false"/>
    </link>
    <xacro:revolute name="${model}_joint7" parent="${model}_link6" child="${model}_link7"
                    xyz="${0.088 * s[4]} ${0.052 * (s[5] - s[4])} 0" rpy="${pi/2} 0 0"
                    travel="${['-3.0159 3.0159', '-2.8973 2.8973'][m]}" velocity="${[5.26, 2.61][m]}" effort="12"/>
    <xacro:region index="5"/>
    <link name="${model}_link7">
      <xacro:weight kg="0.6" xyz="0 0 0.08"/>
      <xacro:rod a="0 0 0.052" b="0 0 0.095" radius="0.044" colour="${shell}"/>
      <xacro:rod a="0 0 0.095" b="0 0 0.107" radius="0.032" colour="${cap}"/>
    </link>
    <xacro:fixed parent="${model}_link7" child="${model}_link8" xyz="0 0 ${0.107 * s[5]}"/>
    <link name="${model}_link8"/>
    <xacro:fixed parent="${model}_link8" child="tool_mount" rpy="0 0 ${-pi/4}"/>
    <link name="tool_mount"/>
  </xacro:macro>
</robot>
