<?xml version="1.0"?>
<robot name="franka_logo" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="../shapes.xacro"/>
  <xacro:include filename="../arms/franka.xacro"/>
  <xacro:franka logo="true"/>
  <xacro:include filename="../grippers/franka_hand.xacro"/>
  <xacro:franka_hand/>
</robot>
