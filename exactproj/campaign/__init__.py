"""The soundness campaign: try to make exactproj prove a falsehood or print a wrong digit."""

from exactproj.campaign.running import PARTS, Tally, run_campaign

__all__ = ["PARTS", "Tally", "run_campaign"]
