# A squat of 0.32 m on the right leg, with the left stretched forward.
keyframes:
  - {seconds: 1.6, weight: -1, drop: 0.07, lean: [0.14, 0.03],
     joints: {left_shoulder_roll_joint: 0.25, right_shoulder_roll_joint: -0.25}}
  - &one_leg
    seconds: 1.3
    drop: 0.07
    lean: [0.14, 0.03]
    left_foot: [0.25, -0.04, 0.24]
    joints: {left_shoulder_pitch_joint: -0.2, right_shoulder_pitch_joint: -0.2,
             left_shoulder_roll_joint: 0.35, right_shoulder_roll_joint: -0.35}
  - seconds: 2.0
    drop: 0.32
    lean: [0.15, 0.25]
    left_foot: [0.45, -0.04, 0.24]
    joints: {left_shoulder_pitch_joint: -0.6, right_shoulder_pitch_joint: -0.6}
  - {seconds: 0.7}
  - {<<: *one_leg, seconds: 2.0}
  - seconds: 1.4
    left_foot: [0, 0, 0]
    joints: {left_shoulder_pitch_joint: 0, right_shoulder_pitch_joint: 0}
back_to_stance: 1.5
