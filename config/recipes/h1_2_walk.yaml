# A blind walker for the H1-2's legs, with up to 6 kg in each hand.
method: moral_plus
samples: 36_000_000
bodies:
  references: [h1_2]
  size: [0.99, 1.01]
  lengths: [0.99, 1.01]
  base_mass: [0.7, 1.6]
  link_masses: [0.9, 1.1]
  base_inertia: [0.8, 1.5]
  com_shift: 0.15
  kp: [0.9, 1.1]
  kd: [0.85, 1.2]
  ideal_drives: 0
  armature: [-0.04, 0.07]
  damping: [0, 0.9]
  payload: [0, 6.5]
ground:
  mix: {flat: 0.82, slope: 0.08, rough: 0.1}
  bumps: 0.12
  levels: 4
  gradient: 0.12
task:
  commands: {vx: [-0.6, 1.0], vy: [-0.4, 0.4], wz: [-0.8, 0.8]}
  action_scale: 0.4
  gait_period: 0.72
  swing_height: 0.08
  push: 0.5
  linger: 1.0
  clock_jumps: 0.4
  standing: 0.4
  scan: {nx: 3, ny: 3, spacing: [0.3, 0.3], fastest: x, offset: 1.0, holes: mean}
rewards:
  track_yaw_rate: 2.0
  gait: 1.5
  clearance: -2.0
  swing_load: -3.0
  tilt: -5.0
  height: -10.0
  sway: -0.1
  action_rate: -0.015
  action_jerk: -0.004
  posture: -0.8
  stand_still: -0.3
  slip: -0.3
  feet_apart: -6.0
  flat_feet: -2.0
  joint_limits: -1.5
learning:
  action_noise: 0.45
  entropy: 0.004
  discount: 0.988
  kl: 0.035
