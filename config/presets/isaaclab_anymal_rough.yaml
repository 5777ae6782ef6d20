# Isaac Lab's rough-terrain velocity task for ANYmal, in PhysX's joint order.
period: 0.02
joints: [LF_HAA, LH_HAA, RF_HAA, RH_HAA, LF_HFE, LH_HFE, RF_HFE, RH_HFE, LF_KFE, LH_KFE, RF_KFE, RH_KFE]
stance: {".._HAA": 0, ".F_HFE": 0.4, ".H_HFE": -0.4, ".F_KFE": -0.8, ".H_KFE": 0.8}
kp: 80
kd: 2
action_scale: 0.5
commands: {vx: [-1, 1], vy: [-1, 1], wz: [-1, 1]}
observations:
  - term: linear_velocity
  - term: angular_velocity
  - term: gravity
  - term: velocity_command
  - term: joint_position
  - term: joint_velocity
  - term: last_action
  - term: height_scan
    clip: [-1, 1]
    params:
      pattern: {nx: 17, ny: 11, spacing: [0.1, 0.1], fastest: x, offset: 0.5, holes: mean}
