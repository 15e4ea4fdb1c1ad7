title: Wythoff's game
problems:
  - id: wythoff
    game: wythoff.py
    points: 10
    groups:
      - name: Small positions
        cases:
          - every: 0..5 0..5
      - name: Larger positions
        hidden: true
        cases:
          - {random: 8..40 8..40, count: 12}
