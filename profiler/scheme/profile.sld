(define-library (sonde profile)
  (export call-with-profile with-profile last-profile profile?
          with-zone %profile:current-zone
          profile-report %profile:profile-diff %profile:save-profile %profile:load-profile
          %profile:save-profile-page
          profile-totals profile-rows profile-tree %profile:profile-callers %profile:profile-lines
          %profile:profile-allocations %profile:profile-activity %profile:profile-zones
          %profile:profile-threads
          %profile:profile-opcodes %profile:profile-units %profile:profile-bytecode
          %profile:profile-stacks %profile:profile-samples %profile:profile-collections
          %profile:profile-query %profile:profile-scale
          %profile:heap-profile %profile:profile-retainers %profile:profile-types))
