"""What users declare: frozen, validated models, and the readers of their files."""
