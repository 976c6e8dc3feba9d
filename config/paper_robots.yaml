# The robots that the paper measures shifts from, for results that name no source of their own.
version: 1
real_source: franka_robotiq
simulated_source: franka
