renderer_sources += files('graph.c', 'jobs.c', 'plan.c', 'record.c', 'target_states.c', 'transients.c')
