<?xml version="1.0"?>
<!-- The Google Robot's base and head, standing still. The heights of the wheels, the torso and the
     head: MuJoCo Menagerie's google_robot (Apache-2.0). The shapes are approximate. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- On the wheels' axle, 62 mm above the floor. -->
  <link name="base_link">
    <xacro:rod a="0 -0.192 0" b="0 0.192 0" radius="0.062" colour="black"/>
    <xacro:block size="0.42 0.34 0.06" xyz="-0.07 0 -0.01" colour="dark"/>
    <xacro:block size="0.4 0.33 0.2" xyz="-0.07 0 0.12" colour="white"/>
    <xacro:rod a="0 0 0.22" b="0 0 0.26" radius="0.11" colour="dark"/>
    <xacro:rod a="0 0 0.26" b="0 0 0.59" radius="0.085" colour="white"/>
    <xacro:rod a="0 0 0.825" b="0 0 1.169" radius="0.065" colour="white"/>
    <xacro:rod a="0 0 1.169" b="0 0 1.2" radius="0.06" colour="dark"/>
    <xacro:rod a="0 0 1.2" b="0.05 0 1.27" radius="0.04" colour="white"/>
    <xacro:block size="0.15 0.22 0.09" xyz="0.072 0 1.2875" rpy="0 0.4 0" colour="white"/>
    <xacro:block size="0.004 0.19 0.06" xyz="0.142 0 1.258" rpy="0 0.4 0" colour="black" solid="false"/>
  </link>
</robot>
