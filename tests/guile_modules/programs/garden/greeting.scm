(display (basename (port-filename (current-load-port)))) (newline)
