renderer_sources += files('graph.c', 'jobs.c', 'plan.c', 'record.c', 'transients.c')
