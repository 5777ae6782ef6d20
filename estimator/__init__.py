"""History windows, the estimator network's stage, IMU frames and leg odometry."""
