DELETE FROM lines WHERE order_id = 1;
