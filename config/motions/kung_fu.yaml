# A crane stance on the right leg: the wings spread, sweep, and spread again.
keyframes:
  - {seconds: 1.6, weight: -1, drop: 0.07, lean: [0.14, 0.03],
     joints: {left_shoulder_roll_joint: 0.25, right_shoulder_roll_joint: -0.25}}
  - seconds: 1.3
    left_foot: [0.12, -0.04, 0.34]
    joints: &wings {left_shoulder_roll_joint: 0.55, right_shoulder_roll_joint: -0.85, left_elbow_joint: 1.4,
                    right_elbow_joint: 1.4, left_shoulder_pitch_joint: 0, right_shoulder_pitch_joint: 0}
  - seconds: 1.5
    joints: {left_shoulder_roll_joint: 0.3, right_shoulder_roll_joint: -0.3,
             left_shoulder_pitch_joint: 0.45, right_shoulder_pitch_joint: -0.55}
  - seconds: 1.6
    joints: {left_shoulder_pitch_joint: -0.55, right_shoulder_pitch_joint: 0.45}
  - {seconds: 1.4, joints: *wings}
  - seconds: 1.4
    left_foot: [0, 0, 0]
    joints: {left_shoulder_roll_joint: 0.25, right_shoulder_roll_joint: -0.25}
back_to_stance: 1.5
