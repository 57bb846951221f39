"""The soundness campaign: try to make exactproj prove a falsehood or print a wrong digit."""
