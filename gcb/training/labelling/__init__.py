"""From class names and few or doubtful labels to a model: teacher, queue, refits and audit."""
