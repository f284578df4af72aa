"""How hard a site's data are to classify, with no ground truth (SERDP MR-2226, section 3)."""
