<?xml version="1.0"?>
<!-- Any robot of the pool. zeta_ros/robot/pool.py draws the arguments. -->
<robot name="$(arg name)" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="../shapes.xacro"/>
  <material name="base"><color rgba="$(arg base_colour) 1"/></material>
  <material name="upper_arm"><color rgba="$(arg upper_arm_colour) 1"/></material>
  <material name="elbow"><color rgba="$(arg elbow_colour) 1"/></material>
  <material name="forearm"><color rgba="$(arg forearm_colour) 1"/></material>
  <material name="wrist"><color rgba="$(arg wrist_colour) 1"/></material>
  <material name="flange"><color rgba="$(arg flange_colour) 1"/></material>
  <material name="trim"><color rgba="$(arg trim_colour) 1"/></material>
  <material name="plank"><color rgba="$(arg plank_colour) 1"/></material>
  <material name="fingers"><color rgba="$(arg fingers_colour) 1"/></material>
  <material name="second_layer"><color rgba="$(arg second_layer_colour) 1"/></material>
  <material name="tip_block"><color rgba="$(arg tip_block_colour) 1"/></material>
  <xacro:include filename="../arms/franka.xacro"/>
  <xacro:franka scales="$(arg scales)" shells="base upper_arm elbow forearm wrist flange"
                seam="trim" cap="trim"/>
  <xacro:include filename="../grippers/generated.xacro"/>
  <xacro:generated_gripper length="$(arg fingers_length)" width="$(arg fingers_width)"
                           thickness="$(arg fingers_thickness)"
                           rotation="$(arg fingers_rotation)" tip_block="$(arg fingers_tip_block)"/>
</robot>
