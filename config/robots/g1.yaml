# Figures: Unitree's 29-joint G1 description, and unitree_rl_lab's stance and gains; shapes are our own.
# Joints are in motor order. The IMU is in the pelvis.
name: g1
protocol: unitree
rate: 500
damp_kd: 3
drive: {armature: 0.01, damping: 0.05}
base:
  name: pelvis
  mass: 3.813
  com: [0, 0, -0.0761]
  inertia: [0.011, 0.0093, 0.0079]
  shapes: [{at: [0, -0.03, -0.07], to: [0, 0.03, -0.07], radius: 0.065}]
limbs:
  - sides: {left: none, right: y}
    joints:
      - {name: "{side}_hip_pitch_joint", origin: [0, 0.0645, -0.1027], axis: y,
         range: [-2.5307, 2.8798], torque: 88, speed: 32, kp: 100, kd: 2, stance: -0.1,
         mass: 1.350, com: [0.0027, 0.0478, -0.0261], inertia: [0.0018, 0.0014, 0.0013]}
      - {name: "{side}_hip_roll_joint", origin: [0, 0.052, -0.0305], pitch: -0.1749, axis: x,
         range: [-0.5236, 2.9671], torque: 139, speed: 20, kp: 100, kd: 2,
         mass: 1.520, com: [0.0298, -0.001, -0.0879], inertia: [0.0024, 0.0024, 0.0017]}
      - {name: "{side}_hip_yaw_joint", origin: [0.025, 0, -0.1241], axis: z,
         range: [-2.7576, 2.7576], torque: 88, speed: 32, kp: 100, kd: 2,
         mass: 1.702, com: [-0.0577, -0.011, -0.1508], inertia: [0.0058, 0.0076, 0.0031],
         shapes: [{at: [-0.02, 0, 0.08], to: [-0.07, 0, -0.15], radius: 0.055}]}
      - {name: "{side}_knee_joint", origin: [-0.0783, 0.0021, -0.1773], pitch: 0.1749, axis: y,
         range: [-0.0873, 2.8798], torque: 139, speed: 20, kp: 150, kd: 4, stance: 0.3,
         mass: 1.932, com: [0.0055, 0.004, -0.1207], inertia: [0.011, 0.011, 0.0015],
         shapes: [{at: [0, 0, 0], to: [0, 0, -0.25], radius: 0.04}]}
      - {name: "{side}_ankle_pitch_joint", origin: [0, -0.0001, -0.3], axis: y,
         range: [-0.8727, 0.5236], torque: 50, speed: 37, kp: 40, kd: 2, stance: -0.2,
         mass: 0.074, com: [-0.0073, 0, 0.0111], inertia: [0.0000084, 0.000019, 0.000013]}
      - {name: "{side}_ankle_roll_joint", origin: [0, 0, -0.0176], axis: x,
         range: [-0.2618, 0.2618], torque: 50, speed: 37, kp: 40, kd: 2,
         mass: 0.608, com: [0.0265, 0, -0.0164], inertia: [0.00022, 0.0016, 0.0017],
         shapes: [{at: [0.035, 0, -0.025], half_size: [0.09, 0.03, 0.01], part: foot}]}
  - joints:
      - {name: waist_yaw_joint, origin: [0, 0, 0], axis: z,
         range: [-2.618, 2.618], torque: 88, speed: 32, kp: 200, kd: 5,
         mass: 0.214, com: [0.0035, 0.0002, 0.018], inertia: [0.00011, 0.0001, 0.00016]}
      - {name: waist_roll_joint, origin: [-0.004, 0, 0.044], axis: x,
         range: [-0.52, 0.52], torque: 50, speed: 37, kp: 200, kd: 5,
         mass: 0.086, com: [0, 0, 0], inertia: [0.0000071, 0.0000063, 0.0000082]}
      - {name: waist_pitch_joint, origin: [0, 0, 0], axis: y,
         range: [-0.52, 0.52], torque: 50, speed: 37, kp: 200, kd: 5,
         mass: 7.818, com: [0.002, 0.0003, 0.1846], inertia: [0.12, 0.11, 0.028],
         shapes: [{at: [0, 0, 0.17], half_size: [0.07, 0.1, 0.14]}, {at: [0.01, 0, 0.4], radius: 0.07}]}
  - parent: waist_pitch_joint
    sides: {left: none, right: y}
    joints:
      - {name: "{side}_shoulder_pitch_joint", origin: [0.004, 0.1002, 0.2478], roll: 0.2793, axis: y,
         range: [-3.0892, 2.6704], torque: 25, speed: 37, kp: 40, kd: 10, stance: 0.3,
         mass: 0.718, com: [0, 0.0359, -0.0116], inertia: [0.00043, 0.00045, 0.00042]}
      - {name: "{side}_shoulder_roll_joint", origin: [0, 0.038, -0.0138], roll: -0.2793, axis: x,
         range: [-1.5882, 2.2515], torque: 25, speed: 37, kp: 40, kd: 10, stance: 0.25,
         mass: 0.643, com: [-0.0002, 0.0073, -0.0632], inertia: [0.00062, 0.00069, 0.00039],
         shapes: [{at: [0, 0, 0], to: [0, 0, -0.17], radius: 0.035}]}
      - {name: "{side}_shoulder_yaw_joint", origin: [0, 0.0062, -0.1032], axis: z,
         range: [-2.618, 2.618], torque: 25, speed: 37, kp: 40, kd: 10,
         mass: 0.734, com: [0.0108, -0.0029, -0.072], inertia: [0.001, 0.0011, 0.00044]}
      - {name: "{side}_elbow_joint", origin: [0.0158, 0, -0.0805], axis: y,
         range: [-1.0472, 2.0944], torque: 25, speed: 37, kp: 40, kd: 10, stance: 0.97,
         mass: 0.600, com: [0.065, 0.0045, -0.0101], inertia: [0.00029, 0.00042, 0.00042],
         shapes: [{at: [0, 0, -0.01], to: [0.25, 0, -0.01], radius: 0.03}]}
      - {name: "{side}_wrist_roll_joint", origin: [0.1, 0.0019, -0.01], axis: x,
         range: [-1.9722, 1.9722], torque: 25, speed: 37, kp: 40, kd: 10, stance: 0.15,
         mass: 0.085, com: [0.0171, 0.0005, 0], inertia: [0.000048, 0.000037, 0.000055]}
      - {name: "{side}_wrist_pitch_joint", origin: [0.038, 0, 0], axis: y,
         range: [-1.6144, 1.6144], torque: 5, speed: 22, kp: 40, kd: 10,
         mass: 0.484, com: [0.023, -0.0011, -0.0011], inertia: [0.00017, 0.00043, 0.00043]}
      - {name: "{side}_wrist_yaw_joint", origin: [0.046, 0, 0], axis: z,
         range: [-1.6144, 1.6144], torque: 5, speed: 22, kp: 40, kd: 10,
         mass: 0.255, com: [0.0708, 0.0002, 0.0016], inertia: [0.00015, 0.00064, 0.00056]}
