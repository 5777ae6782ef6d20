# legged_gym's flat-ground task for ANYmal.
period: 0.02
joints: [LF_HAA, LF_HFE, LF_KFE, LH_HAA, LH_HFE, LH_KFE, RF_HAA, RF_HFE, RF_KFE, RH_HAA, RH_HFE, RH_KFE]
stance: {".._HAA": 0, ".F_HFE": 0.4, ".H_HFE": -0.4, ".F_KFE": -0.8, ".H_KFE": 0.8}
kp: 80
kd: 2
action_scale: 0.5
action_clip: [-100, 100]
commands: {vx: [-1, 1], vy: [-1, 1], wz: [-1, 1]}
observations:
  - {term: linear_velocity, scale: 2}
  - {term: angular_velocity, scale: 0.25}
  - {term: gravity}
  - {term: velocity_command, scale: [2, 2, 0.25]}
  - {term: joint_position}
  - {term: joint_velocity, scale: 0.05}
  - {term: last_action}
