"""Makes simulated-robots.jpg: `MUJOCO_GL=osmesa python docs/images/simulated_robots.py`."""

from pathlib import Path

from zeta_ros.twin.contact_sheet import save_contact_sheet

NAMES = "franka franka_logo franka_green franka_umi ur5e_franka google_franka ur5e_umi google"

if __name__ == "__main__":
    file = Path(__file__).with_name("simulated-robots.jpg")
    save_contact_sheet(NAMES.split(), file, columns=4, width=270, distance=1.7)
