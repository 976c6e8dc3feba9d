<?xml version="1.0"?>
<robot name="franka_green" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="../shapes.xacro"/>
  <xacro:include filename="../arms/franka.xacro"/>
  <xacro:franka/>
  <xacro:include filename="../grippers/franka_hand.xacro"/>
  <xacro:franka_hand fingers="green"/>
</robot>
