<?xml version="1.0"?>
<!-- The Google Robot's arm. Joint figures: MuJoCo Menagerie's google_robot (Apache-2.0), which
     states no speeds: those are this project's choice. The shapes are approximate. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="google_robot">
    <xacro:revolute name="joint_torso" parent="base_link" child="link_torso"
                    xyz="0 0 0.5945" rpy="0 0 0"
                    travel="-4.49 1.35" velocity="2" effort="150"/>
    <link name="link_torso">
      <xacro:weight kg="2.5" xyz="0 0 0.11"/>
      <xacro:rod a="0 0 0" b="0 0 0.226" radius="0.08" colour="grey"/>
      <xacro:rod a="0 0 0.113" b="0 -0.105 0.113" radius="0.062" colour="grey"/>
    </link>
    <xacro:revolute name="joint_shoulder" parent="link_torso" child="link_shoulder"
                    xyz="0 -0.167289 0.113" rpy="0 0 0" axis="0 1 0"
                    travel="-2.66 3.18" velocity="2" effort="150"/>
    <link name="link_shoulder">
      <xacro:weight kg="2.1" xyz="0 0 0.1"/>
      <xacro:rod a="0 0.06 0" b="0 -0.05 0" radius="0.062" colour="white"/>
      <xacro:rod a="0 -0.05 0" b="0 -0.058 0" radius="0.05" colour="dark" solid="false"/>
      <xacro:rod a="0 0 0.02" b="0 0 0.213" radius="0.052" colour="white"/>
    </link>
    <xacro:revolute name="joint_bicep" parent="link_shoulder" child="link_bicep"
                    xyz="0 0.002289 0.215029" rpy="0 0 0"
                    travel="-2.13 3.71" velocity="2" effort="30"/>
    <link name="link_bicep">
      <xacro:weight kg="1.4" xyz="0 -0.02 0.13"/>
      <xacro:rod a="0 0 -0.002" b="0 0 0.012" radius="0.053" colour="dark" solid="false"/>
      <xacro:rod a="0 0 0.012" b="0 0 0.17" radius="0.048" colour="white"/>
      <xacro:rod a="0 0.045 0.185" b="0 -0.062 0.185" radius="0.052" colour="white"/>
    </link>
    <xacro:revolute name="joint_elbow" parent="link_bicep" child="link_elbow"
                    xyz="0 -0.064 0.185036" rpy="0 0 0" axis="0 1 0"
                    travel="-2.05 3.79" velocity="2" effort="30"/>
    <link name="link_elbow">
      <xacro:weight kg="0.8" xyz="0 -0.08 0.02"/>
      <xacro:rod a="0 0.002 0" b="0 -0.012 0" radius="0.053" colour="dark" solid="false"/>
      <xacro:rod a="0 -0.012 0" b="0 -0.145 0" radius="0.048" colour="white"/>
      <xacro:rod a="0 -0.101 0" b="0 -0.101 0.09" radius="0.044" colour="white"/>
    </link>
    <xacro:revolute name="joint_forearm" parent="link_elbow" child="link_forearm"
                    xyz="0 -0.101 0.0914359" rpy="0 0 0"
                    travel="-2.92 2.92" velocity="2.5" effort="30"/>
    <link name="link_forearm">
      <xacro:weight kg="0.8" xyz="0 0 0.14"/>
      <xacro:rod a="0 0 -0.002" b="0 0 0.012" radius="0.045" colour="dark" solid="false"/>
      <xacro:rod a="0 0 0.012" b="0 0 0.22" radius="0.04" colour="white"/>
      <xacro:rod a="0 0.02 0.2" b="0 0.025 0.27" radius="0.022" colour="white"/>
      <xacro:rod a="0 0.045 0.2735" b="0 -0.004 0.2735" radius="0.04" colour="white"/>
    </link>
    <xacro:revolute name="joint_wrist" parent="link_forearm" child="link_wrist"
                    xyz="0 -0.00604 0.2735" rpy="0 0 0" axis="0 1 0"
                    travel="-1.79 1.79" velocity="2.5" effort="30"/>
    <link name="link_wrist">
      <xacro:weight kg="0.55" xyz="0 0 0.05"/>
      <xacro:rod a="0 0 0" b="0 -0.038 0" radius="0.04" colour="grey"/>
      <xacro:rod a="0 -0.012 0.01" b="0 0 0.06" radius="0.026" colour="grey"/>
      <xacro:rod a="0 0.006 0.05" b="0 0.006 0.107" radius="0.038" colour="grey"/>
    </link>
    <xacro:revolute name="joint_gripper" parent="link_wrist" child="link_gripper"
                    xyz="0 0.0060384 0.10911" rpy="0 0 0"
                    travel="-4.49 1.35" velocity="2.5" effort="30"/>
    <link name="link_gripper">
      <xacro:weight kg="0.05" radius="0.03"/>
    </link>
    <xacro:fixed parent="link_gripper" child="tool_mount"/>
    <link name="tool_mount"/>
  </xacro:macro>
</robot>
