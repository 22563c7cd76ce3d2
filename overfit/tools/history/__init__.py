"""What a training run's losses say, epoch by epoch."""
