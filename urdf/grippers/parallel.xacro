<?xml version="1.0"?>
<!-- What all grippers share: two sliding fingers, the frame eef, and the wrist camera. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- A finger's frame is level with eef, on its gripping face, with y pointing outward. -->
  <xacro:macro name="finger" params="side turn stroke speed force **shapes">
    <joint name="gripper_${side}_joint" type="prismatic">
      <parent link="eef"/>
      <child link="gripper_${side}_finger"/>
      <origin rpy="0 0 ${turn}"/>
      <axis xyz="0 1 0"/>
      <limit lower="0" upper="${stroke / 2}" velocity="${speed / 2}" effort="${force}"/>
      <xacro:if value="${side == 'right'}"><mimic joint="gripper_left_joint"/></xacro:if>
    </joint>
    <link name="gripper_${side}_finger">
      <xacro:weight kg="0.05" xyz="0 0.01 -0.03" radius="0.03"/>
      <xacro:insert_block name="shapes"/>
    </link>
  </xacro:macro>

  <!-- reach runs from the flange to eef; speed is that of the gap between the fingers. -->
  <xacro:macro name="parallel_gripper"
               params="reach stroke speed force kg housing:=silver bracket:=dark **body **finger">
    <xacro:fixed parent="tool_mount" child="gripper"/>
    <link name="gripper">
      <xacro:weight kg="${kg}" xyz="0 0 0.05" radius="0.06"/>
      <xacro:insert_block name="body"/>
      <!-- The wrist camera's housing, just behind its pose in config/cameras.yaml. -->
      <xacro:block size="0.04 0.04 0.022" xyz="0.0825 0 ${reach - 0.116}" rpy="0 ${radians(-25)} 0"
                   colour="${housing}"/>
      <xacro:rod a="0.02 0 0.02" b="0.085 0 ${reach - 0.125}" radius="0.006" colour="${bracket}"/>
    </link>
    <xacro:fixed parent="gripper" child="eef" xyz="0 0 ${reach}"/>
    <link name="eef"/>
    <xacro:finger side="left" turn="0" stroke="${stroke}" speed="${speed}" force="${force}">
      <shapes><xacro:insert_block name="finger"/></shapes>
    </xacro:finger>
    <xacro:finger side="right" turn="${pi}" stroke="${stroke}" speed="${speed}" force="${force}">
      <shapes><xacro:insert_block name="finger"/></shapes>
    </xacro:finger>
  </xacro:macro>
</robot>
