# A description of an H1-2 policy that drives the legs, and sees six frames of each term.
period: 0.02
joints: [left_hip_yaw_joint, left_hip_pitch_joint, left_hip_roll_joint,
         left_knee_joint, left_ankle_pitch_joint, left_ankle_roll_joint,
         right_hip_yaw_joint, right_hip_pitch_joint, right_hip_roll_joint,
         right_knee_joint, right_ankle_pitch_joint, right_ankle_roll_joint]
stance: [0, -0.16, 0, 0.36, -0.2, 0, 0, -0.16, 0, 0.36, -0.2, 0]
kp: {".*hip.*": 200, ".*knee.*": 300, ".*ankle.*": 40}
kd: {".*hip.*": 2.5, ".*knee.*": 4, ".*ankle.*": 2}
action_scale: 0.25
held:
  left_elbow_joint: {stance: 0}
  right_elbow_joint: {stance: 0}
imu_frame: base
commands: {vx: [-1, 1], vy: [-1, 1], wz: [-1, 1]}
history: {frames: 6, layout: by_term, order: oldest_first, fill: repeat}
observations:
  - {term: angular_velocity, scale: 0.25}
  - {term: gravity}
  - {term: velocity_command}
  - {term: joint_position}
  - {term: joint_velocity, scale: 0.05}
  - {term: last_action}
