# Figures: Unitree's handless H1-2 description and unitree_mujoco's drive; shapes are our own.
# Joints are in motor order.
name: h1_2
protocol: unitree
rate: 500
waist_joint: torso_joint
damp_kd: 8
drive: {armature: 0.05, damping: 0.3}
base:
  name: pelvis
  mass: 5.983
  com: [0, 0, -0.0469]
  inertia: [0.0492, 0.009, 0.0532]
  shapes: [{at: [0, -0.08, -0.08], to: [0, 0.08, -0.08], radius: 0.08}]
limbs:
  - sides: {left: none, right: y}
    joints:
      - {name: "{side}_hip_yaw_joint", origin: [0, 0.0875, -0.1632], axis: z, range: [-0.43, 0.43],
         torque: 200, speed: 23, kp: 200, kd: 2.5,
         mass: 2.829, com: [0, -0.0262, 0.0066], inertia: [0.0046, 0.0057, 0.0035]}
      - {name: "{side}_hip_pitch_joint", origin: [0, 0.0755, 0], axis: y, range: [-3.14, 2.5],
         torque: 200, speed: 23, kp: 200, kd: 2.5, stance: -0.16,
         mass: 2.92, com: [-0.0078, -0.0047, 0], inertia: [0.0056, 0.0039, 0.0045]}
      - {name: "{side}_hip_roll_joint", origin: [0, 0, 0], axis: x, range: [-0.43, 3.14],
         torque: 200, speed: 23, kp: 200, kd: 2.5,
         mass: 4.962, com: [0.0042, -0.0086, -0.1945], inertia: [0.0463, 0.048, 0.0089],
         shapes: [{at: [0, 0, -0.02], to: [0, 0, -0.36], radius: 0.065}]}
      - {name: "{side}_knee_joint", origin: [0, 0, -0.4], axis: y, range: [-0.12, 2.19],
         torque: 300, speed: 14, kp: 300, kd: 4, stance: 0.36,
         mass: 3.839, com: [0, 0, -0.1689], inertia: [0.039, 0.039, 0.005],
         shapes: [{at: [0, 0, 0], to: [0, 0, -0.34], radius: 0.045}]}
      - {name: "{side}_ankle_pitch_joint", origin: [0, 0, -0.4], axis: y, range: [-0.897, 0.524],
         torque: 60, speed: 9, kp: 40, kd: 2, stance: -0.2,
         mass: 0.102, com: [0, 0, -0.0108], inertia: [0.000024, 0.000022, 0.000013]}
      - {name: "{side}_ankle_roll_joint", origin: [0, 0, -0.02], axis: x, range: [-0.262, 0.262],
         torque: 40, speed: 9, kp: 40, kd: 2,
         mass: 0.747, com: [0.0296, 0, -0.016], inertia: [0.00065, 0.0034, 0.0036],
         shapes: [{at: [0.044, 0, -0.03], half_size: [0.13, 0.043, 0.015], part: foot}]}
  - joints:
      - {name: torso_joint, origin: [0, 0, 0], axis: z, range: [-2.35, 2.35],
         torque: 200, speed: 23, kp: 300, kd: 3,
         mass: 17.789, com: [0.0005, 0.0028, 0.2048], inertia: [0.4873, 0.4096, 0.1278],
         shapes: [{at: [0, 0, 0.27], half_size: [0.09, 0.12, 0.21]}, {at: [0.02, 0, 0.64], radius: 0.09}]}
  - parent: torso_joint
    sides: {left: none, right: y}
    joints:
      - {name: "{side}_shoulder_pitch_joint", origin: [0, 0.1481, 0.4233], roll: 0.2618, axis: y,
         range: [-3.14, 1.57], torque: 40, speed: 9, kp: 120, kd: 2,
         mass: 1.327, com: [0.0031, 0.0604, -0.0059], inertia: [0.00059, 0.00039, 0.00053]}
      - {name: "{side}_shoulder_roll_joint", origin: [0.0342, 0.062, -0.006], roll: -0.2618, axis: x,
         range: [-0.38, 3.4], torque: 40, speed: 9, kp: 120, kd: 2, stance: 0.15,
         mass: 1.393, com: [-0.0309, 0, -0.1061], inertia: [0.0018, 0.0019, 0.0006],
         shapes: [{at: [-0.034, 0, 0], to: [-0.034, 0, -0.3], radius: 0.045}]}
      - {name: "{side}_shoulder_yaw_joint", origin: [-0.0342, 0, -0.1456], axis: z, range: [-2.66, 3.01],
         torque: 18, speed: 20, kp: 120, kd: 2,
         mass: 1.505, com: [0.0046, 0.0011, -0.0011], inertia: [0.0042, 0.0043, 0.00066]}
      - {name: "{side}_elbow_joint", origin: [0.006, 0.0329, -0.182], axis: y, range: [-0.95, 3.18],
         torque: 18, speed: 20, kp: 80, kd: 1, stance: 1.2,
         mass: 0.691, com: [0.0771, -0.0288, -0.0097], inertia: [0.00029, 0.00088, 0.00091],
         shapes: [{at: [0, -0.033, 0], to: [0.23, -0.033, -0.011], radius: 0.035}]}
      - {name: "{side}_wrist_roll_joint", origin: [0.121, -0.0329, -0.011], axis: x, range: [-3.01, 2.75],
         torque: 19, speed: 31.4, kp: 80, kd: 1,
         mass: 0.683, com: [0.0353, -0.0023, 0], inertia: [0.00032, 0.00031, 0.00034]}
      - {name: "{side}_wrist_pitch_joint", origin: [0.087, 0, 0], axis: y, range: [-0.4625, 0.4625],
         torque: 19, speed: 31.4, kp: 80, kd: 1,
         mass: 0.484, com: [0.0204, 0, -0.003], inertia: [0.00007, 0.00007, 0.00007]}
      - {name: "{side}_wrist_yaw_joint", origin: [0.02, 0, 0], axis: z, range: [-1.27, 1.27],
         torque: 19, speed: 31.4, kp: 80, kd: 1, hand: [0.08, 0, 0],
         mass: 0.124, com: [0.028, 0, 0.0007], inertia: [0.00014, 0.00017, 0.00008]}
