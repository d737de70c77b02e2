"""Cox's proportional hazards model, as `survival::coxph` fits it."""
