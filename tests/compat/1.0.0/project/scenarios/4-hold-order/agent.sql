UPDATE orders SET state = 'held';
