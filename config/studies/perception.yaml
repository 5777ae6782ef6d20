# Who should see the height scan? Every variant has the same bodies, terrain and rewards.
recipe: anymal_ppal
methods: {moral: 3, moral_plus: 3, ppal: 3}
samples: 15_000_000
