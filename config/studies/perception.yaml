# Who should see the height scan? Every variant has the same bodies, terrain and rewards.
recipe: anymal_ppal
changes: {task: {substeps: 2}}  # 10 ms physics steps, for a fifth less time.
methods: {moral: 3, moral_plus: 3, ppal: 3}
samples: 15_000_000
