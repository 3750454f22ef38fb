"""An honest pass: protect what judges the work, and believe a green check only with evidence."""
