(define-library (sonde profile)
  (export call-with-profile with-profile last-profile with-zone %profile:current-zone
          profile? profile-report profile-rows profile-totals profile-tree))
