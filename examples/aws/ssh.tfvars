public_ports = [443, 22]
