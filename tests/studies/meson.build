foreach name : ['compare', 'protocols', 'sweep', 'sweep_folder', 'plan', 'hunt', 'report', 'cluster', 'verdicts_shown', 'caveats', 'plan_advice', 'plan_promise', 'seam']
  test(
    name,
    python,
    args: ['-B', files('test_@0@.py'.format(name))],
    env: program_environment,
    depends: rebalsim,
    suite: 'studies',
    timeout: 300,
  )
endforeach
