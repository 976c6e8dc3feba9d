<?xml version="1.0"?>
<!-- The Google Robot's gripper. The reach and the fingers' roots: MuJoCo Menagerie's google_robot
     (Apache-2.0). The fingers slide here, over a stroke that is this project's choice; the real
     ones swing, and spread wider. The shapes are approximate. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parallel.xacro"/>
  <xacro:parallel_gripper reach="0.13" stroke="0.09" speed="0.15" force="40" kg="0.41">
    <body>
      <xacro:rod a="0 0 0" b="0 0 0.03" radius="0.04" colour="white"/>
      <xacro:rod a="0 0 0.03" b="0 0 0.045" radius="0.036" colour="dark"/>
      <xacro:block size="0.044 0.09 0.022" xyz="0 0 0.054" colour="dark"/>
      <xacro:block size="0.03 0.15 0.01" xyz="0 0 0.06" colour="dark"/>
    </body>
    <finger>
      <xacro:block size="0.022 0.008 0.036" xyz="0 0.004 -0.012" colour="yellow"/>
      <xacro:block size="0.028 0.01 0.026" xyz="0 0.0125 -0.032" rpy="0.55 0 0" colour="yellow"/>
      <xacro:block size="0.034 0.014 0.028" xyz="0 0.016 -0.055" rpy="-0.2 0 0" colour="grey"/>
    </finger>
  </xacro:parallel_gripper>
</robot>
