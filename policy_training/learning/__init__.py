"""PPO with an asymmetric critic and a concurrent estimator."""
