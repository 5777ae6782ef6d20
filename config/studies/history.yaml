# What should train the history encoder? A-RMA's three phases share the one budget.
recipe: h1_2_pao
changes: {task: {substeps: 2}}  # 10 ms physics steps, for a fifth less time.
methods: {pao: 3, a_rma: 3, lsh: 3, sh: 3, lsh_large: 1}
samples: 15_000_000
published: {pao: 1.00, a_rma: 0.88, lsh: 0.84, sh: 0.83}
