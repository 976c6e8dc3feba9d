<?xml version="1.0"?>
<robot name="ur5e_franka" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="../shapes.xacro"/>
  <xacro:include filename="../arms/ur5e.xacro"/>
  <xacro:ur5e/>
  <xacro:include filename="../grippers/franka_hand.xacro"/>
  <xacro:franka_hand/>
</robot>
