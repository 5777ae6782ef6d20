# PAO: one policy for three motions, with up to 6 kg in each hand that it never observes.
method: pao
samples: 15_000_000
bodies:
  references: [h1_2]
  size: [1, 1]
  lengths: [0.995, 1.005]
  base_mass: [0.8, 1.4]
  link_masses: [0.95, 1.05]
  base_inertia: [0.8, 1.5]
  com_shift: 0.08
  kp: [0.93, 1.07]
  kd: [0.85, 1.2]
  ideal_drives: 0
  armature: [-0.04, 0.07]
  damping: [0, 0.9]
  friction: [0.55, 1.2]
  payload: [0, 6.3]
task:
  substeps: 2
  motions: {kung_fu: kung_fu, squat: squat, pistol_squat: pistol_squat}
  gains: {hip: [300, 6], knee: [400, 8], ankle: [120, 4], torso: [300, 6], shoulder: [120, 4], elbow: [80, 3], wrist: [60, 2]}
learning:
  action_noise: 0.3
  entropy: 0.001
  discount: 0.985
  kl: 0.04
