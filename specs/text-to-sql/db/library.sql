create table book (id integer primary key, title text, year integer, pages integer);
create table loan (book_id integer references book, reader text, returned integer);
insert into book values
  (1, 'Salt Roads', 1998, 310), (2, 'The Glass Orchard', 2000, 184), (3, 'Winter Ledger', 2011, 452),
  (4, 'A Map of Small Rivers', 2019, 96), (5, 'Night Ferry', 2021, 240);
insert into loan values (1, 'r1', 1), (1, 'r2', 0), (3, 'r1', 0), (3, 'r3', 1), (3, 'r1', 1), (4, 'r2', 1);
