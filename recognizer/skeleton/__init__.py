"""Joints, clips and the geometry that turns them into network input."""
