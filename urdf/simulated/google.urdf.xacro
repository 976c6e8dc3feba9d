<?xml version="1.0"?>
<robot name="google" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="../shapes.xacro"/>
  <xacro:include filename="../platforms/google_base.xacro"/>
  <xacro:include filename="../arms/google_robot.xacro"/>
  <xacro:google_robot/>
  <xacro:include filename="../grippers/google.xacro"/>
</robot>
