"""From a finding to its repair: source locations, suggestions, edits and redirect rules."""
