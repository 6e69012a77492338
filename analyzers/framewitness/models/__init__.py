"""The trained networks: how they are built, stored, run and explained."""
