create table orders (id integer primary key, customer text, item text, total real);
create table refunds (order_id integer, amount real);
insert into orders values
  (1001, 'ada', 'kettle', 27.24),
  (1002, 'ada', 'teapot', 41.50),
  (1003, 'ada', 'tray', 12.99),
  (1004, 'ada', 'mugs', 18.75),
  (1005, 'ada', 'whisk', 6.49),
  (1006, 'ada', 'scales', 34.95),
  (1007, 'ada', 'apron', 22.15),
  (1008, 'ada', 'timer', 9.85),
  (2001, 'bo', 'lamp', 88.00);
