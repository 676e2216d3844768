create table sailing (origin text, destination text, minutes integer, fare real);
insert into sailing values
  ('Holm', 'Skarv', 35, 6.1), ('Holm', 'Tarn', 80, 14.2), ('Skarv', 'Holm', 35, 6.1),
  ('Tarn', 'Holm', 85, 12.7), ('Holm', 'Skarv', 50, 4.3);
