"""Sharing one machine among many viewers: the scheduler, and the policy for time and memory."""
