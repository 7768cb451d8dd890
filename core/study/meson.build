study_dep = core_dep
