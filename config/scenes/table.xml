<!-- The room that every task shares. The world frame is the task frame. -->
<mujoco>
  <compiler angle="degree"/>
  <option integrator="implicitfast" cone="elliptic" impratio="10"/>
  <statistic extent="2" center="0 0 0"/>
  <visual>
    <!-- Software rendering pays dearly for shadows, multisampling and fine meshes. -->
    <quality shadowsize="0" offsamples="0" numslices="14" numstacks="6" numquads="1"/>
    <global offwidth="1280" offheight="960"/>
    <map znear="0.005" zfar="10"/>
    <headlight ambient="0.42 0.42 0.42" diffuse="0.2 0.2 0.2" specular="0 0 0"/>
  </visual>
  <default>
    <default class="tape"><geom type="box" rgba="0.1 0.1 0.1 1" contype="0" conaffinity="0"/></default>
  </default>
  <worldbody>
    <light type="directional" dir="0.3 0.35 -1" diffuse="0.5 0.5 0.5" specular="0 0 0"
           castshadow="false"/>
    <geom name="table" type="box" pos="0.025 0 -0.02" size="0.425 0.55 0.02"
          rgba="0.52 0.52 0.52 1"/>
    <geom name="skirt" type="box" pos="0.025 0 -0.39" size="0.4 0.52 0.35" rgba="0.06 0.06 0.06 1"/>
    <!-- Tape: the corners of the calibration board, and crosses for the drift check. -->
    <geom class="tape" pos="-0.2 -0.152 0" size="0.017 0.003 0.0003"/>
    <geom class="tape" pos="-0.214 -0.138 0" size="0.003 0.017 0.0003"/>
    <geom class="tape" pos="-0.2 0.152 0" size="0.017 0.003 0.0003"/>
    <geom class="tape" pos="-0.214 0.138 0" size="0.003 0.017 0.0003"/>
    <geom class="tape" pos="0.2 -0.152 0" size="0.017 0.003 0.0003"/>
    <geom class="tape" pos="0.214 -0.138 0" size="0.003 0.017 0.0003"/>
    <geom class="tape" pos="0.2 0.152 0" size="0.017 0.003 0.0003"/>
    <geom class="tape" pos="0.214 0.138 0" size="0.003 0.017 0.0003"/>
    <geom class="tape" pos="-0.02 -0.25 0" size="0.0125 0.003 0.0003"/>
    <geom class="tape" pos="-0.02 -0.25 0" size="0.003 0.0125 0.0003"/>
    <geom class="tape" pos="-0.02 0.25 0" size="0.0125 0.003 0.0003"/>
    <geom class="tape" pos="-0.02 0.25 0" size="0.003 0.0125 0.0003"/>
    <geom class="tape" pos="0.06 -0.32 0" size="0.0125 0.003 0.0003"/>
    <geom class="tape" pos="0.06 -0.32 0" size="0.003 0.0125 0.0003"/>
    <geom class="tape" pos="0.06 0.32 0" size="0.0125 0.003 0.0003"/>
    <geom class="tape" pos="0.06 0.32 0" size="0.003 0.0125 0.0003"/>
    <geom class="tape" pos="0.14 -0.27 0" size="0.0125 0.003 0.0003"/>
    <geom class="tape" pos="0.14 -0.27 0" size="0.003 0.0125 0.0003"/>
    <geom class="tape" pos="0.14 0.27 0" size="0.0125 0.003 0.0003"/>
    <geom class="tape" pos="0.14 0.27 0" size="0.003 0.0125 0.0003"/>
    <geom class="tape" pos="0.2 -0.4 0" size="0.0125 0.003 0.0003"/>
    <geom class="tape" pos="0.2 -0.4 0" size="0.003 0.0125 0.0003"/>
    <geom class="tape" pos="0.2 0.4 0" size="0.0125 0.003 0.0003"/>
    <geom class="tape" pos="0.2 0.4 0" size="0.003 0.0125 0.0003"/>
    <geom class="tape" pos="0.29 -0.33 0" size="0.0125 0.003 0.0003"/>
    <geom class="tape" pos="0.29 -0.33 0" size="0.003 0.0125 0.0003"/>
    <geom class="tape" pos="0.29 0.33 0" size="0.0125 0.003 0.0003"/>
    <geom class="tape" pos="0.29 0.33 0" size="0.003 0.0125 0.0003"/>
    <geom class="tape" pos="0.37 -0.46 0" size="0.0125 0.003 0.0003"/>
    <geom class="tape" pos="0.37 -0.46 0" size="0.003 0.0125 0.0003"/>
    <geom class="tape" pos="0.37 0.46 0" size="0.0125 0.003 0.0003"/>
    <geom class="tape" pos="0.37 0.46 0" size="0.003 0.0125 0.0003"/>
  </worldbody>
</mujoco>
