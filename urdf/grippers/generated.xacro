<?xml version="1.0"?>
<!-- The gripper of a generated robot: a plank, a rail and two fingers. It moves as the Franka
     hand does. Its arguments are the fields of Fingers and Plank in zeta_ros/robot/pool.py. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parallel.xacro"/>

  <!-- From z = 0 to the rail: the top, which faces the flange, and then the layers. -->
  <xacro:macro name="plank" params="height width top layers">
    <xacro:property name="depth" value="0.04"/>
    <xacro:property name="crown" value="${depth / 2}"/>
    <xacro:property name="layer" value="${(height - crown) / layers}"/>
    <xacro:rod a="0 0 0" b="0 0 ${crown}" radius="0.022" colour="trim"/>
    <xacro:if value="${top == 'flat'}">
      <xacro:block size="${depth} ${width} ${crown - 0.004}" xyz="0 0 ${crown / 2 + 0.002}" colour="plank"/>
    </xacro:if>
    <xacro:if value="${top == 'round'}">
      <xacro:property name="end" value="${width / 2 - crown}"/>
      <xacro:rod a="0 ${-end} ${crown}" b="0 ${end} ${crown}" radius="${0.99 * crown}" colour="plank"/>
      <xacro:ball radius="${0.99 * crown}" xyz="0 ${-end} ${crown}" colour="plank"/>
      <xacro:ball radius="${0.99 * crown}" xyz="0 ${end} ${crown}" colour="plank"/>
    </xacro:if>
    <xacro:if value="${top == 'peaked'}">
      <xacro:property name="slope" value="${atan2(crown, width / 2)}"/>
      <xacro:property name="slab" value="${0.99 * depth} ${hypot(crown, width / 2)} ${crown}"/>
      <xacro:property name="y" value="${width / 4 - crown / 2 * sin(slope)}"/>
      <xacro:property name="z" value="${crown / 2 * (1 + cos(slope))}"/>
      <xacro:block size="${slab}" xyz="0 ${y} ${z}" rpy="${slope} 0 0" colour="plank"/>
      <xacro:block size="${slab}" xyz="0 ${-y} ${z}" rpy="${-slope} 0 0" colour="plank"/>
    </xacro:if>
    <xacro:block size="${depth} ${width} ${layer}" xyz="0 0 ${crown + layer / 2}" colour="plank"/>
    <xacro:if value="${layers == 2}">
      <xacro:block size="${0.8 * depth} ${0.75 * width} ${layer}" xyz="0 0 ${height - layer / 2}"
                   colour="second_layer"/>
    </xacro:if>
  </xacro:macro>

  <!-- A finger's outer part grips flat. Its root part is turned outward by `rotation`. -->
  <xacro:macro name="generated_gripper" params="length width thickness rotation tip_block">
    <xacro:property name="past_eef" value="0.005"/>
    <xacro:property name="rail" value="0.006"/>
    <xacro:property name="outer" value="${0.45 * length}"/>
    <xacro:property name="root" value="${length - outer}"/>
    <xacro:property name="spread" value="${root * tan(rotation)}"/>
    <xacro:property name="middle" value="${thickness / 2 + (0.002 if tip_block else 0)}"/>
    <xacro:property name="plank_height" value="$(arg plank_height)"/>
    <xacro:parallel_gripper reach="${plank_height + rail + length - past_eef}" stroke="0.08"
                            speed="0.1" force="40" kg="0.73" housing="flange" bracket="trim">
      <body>
        <xacro:plank height="${plank_height}" width="$(arg plank_width)" top="$(arg plank_top)"
                     layers="$(arg plank_layers)"/>
        <xacro:block size="0.028 ${0.084 + 2 * (spread + thickness)} ${rail}"
                     xyz="0 0 ${plank_height + rail / 2}" colour="trim"/>
      </body>
      <finger>
        <xacro:block size="${width} ${thickness} ${outer - 0.001}"
                     xyz="0 ${middle} ${past_eef - outer / 2 - (0.0005 if tip_block else -0.0005)}"
                     colour="fingers"/>
        <xacro:block size="${width} ${thickness} ${hypot(root, spread) + 0.004}"
                     xyz="0 ${middle + spread / 2} ${past_eef - outer - root / 2}"
                     rpy="${rotation} 0 0" colour="fingers"/>
        <xacro:if value="${tip_block}">
          <xacro:block size="${width + 0.004} ${thickness + 0.004} 0.018"
                       xyz="0 ${middle} ${past_eef - 0.009}" colour="tip_block"/>
        </xacro:if>
      </finger>
    </xacro:parallel_gripper>
  </xacro:macro>
</robot>
