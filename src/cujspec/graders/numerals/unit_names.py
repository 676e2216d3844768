"""How units and currencies are spelt. Every format looks them up here, and nothing here needs pint.

pint's own parser is no use on prose, since it reads "a", "as" and "at" as units.
"""

from functools import cache, lru_cache

# Each entry is a name that pint knows and its symbols, then after a bar its words. A symbol's case counts,
# and a word may take a plural -s. A spelling in several entries has several readings, the likeliest first.
_PREFIXED = """
    meter m | metre mètre metro; gram g | gramme gramm gramo grama; second s | sekunde sekunden seconde segundo;
    liter L l | litre litro; watt W; joule J; volt V; ampere A | amp; ohm Ω Ω; hertz Hz; pascal Pa; newton N;
    mole mol; molar M; electron_volt eV | electronvolt; watt_hour Wh; ampere_hour Ah; calorie cal; byte B;
    bit b; bar; tesla T; farad F; coulomb C; henry H; parsec pc; sievert Sv; becquerel Bq; dalton Da; siemens S
"""
_PREFIXES = {
    "femto": "f", "pico": "p", "nano": "n", "micro": "µμu", "milli": "m", "centi": "c", "deci": "d",
    "hecto": "h", "kilo": "k", "mega": "M", "giga": "G", "tera": "T", "peta": "P",
}  # fmt: skip
_BINARY_PREFIXES = {"kibi": "Ki", "mebi": "Mi", "gibi": "Gi", "tebi": "Ti", "pebi": "Pi"}
# A prefix and a symbol that spell something else, or that nobody writes.
_NOT_UNITS = frozenset({"pm", "PM", "pH", "Pm", "GM", "TM", "Ms", "Gs", "Ts", "Ps", "hs", "cs", "ds", "fs"})
_PLAIN = """
    degree ° º 度 도 | deg grad degré grado grau градус градуса градусов;
    degree_Celsius ℃ °C C ° º 度 도 摄氏度 | celsius centigrade degree deg grad degré grado grau градус
    градуса градусов;
    degree_Fahrenheit ℉ °F F ° º 华氏度 | fahrenheit degree deg; kelvin K °K; radian rad 弧度; steradian sr;
    arcminute | arcmin; arcsecond | arcsec; revolution | rev;
    meter м 米 メートル 미터 | метр метра метров; kilometer км 公里 千米 キロメートル 킬로미터 | kms
    километр километра километров
    kilomètre kilómetro quilômetro; centimeter см 厘米 センチメートル センチ 센티미터 | centimètre centímetro;
    millimeter мм 毫米 ミリメートル 밀리미터; decimeter 分米; micrometer | micron; angstrom Å Å; inch in ″
    英寸 | inches;
    foot ft ′ 英尺 | feet; yard yd | yds; mile mi 英里 マイル 마일 | meile meilen milla milha миль; nautical_mile nmi;
    furlong; fathom; light_year ly 光年 | lightyear; astronomical_unit au AU; hectare ha 公顷 | hektar; acre;
    gram г 克 グラム 그램 | gm грамм грамма граммов; kilogram кг 千克 公斤 キログラム 킬로그램 | kilo kgs килограмм
    килограмма килограммов quilo; milligram мг 毫克; microgram | mcg; pound lb 磅 | lbs; ounce oz; stone; carat;
    ton; metric_ton t 吨 トン 톤 т | tonne ton tonnen tonelada тонн; atomic_mass_constant amu;
    liter ℓ л 升 リットル 리터 | литр литра литров; milliliter cc мл 毫升; gallon gal; quart qt; pint; cup;
    fluid_ounce oz | ounce; tablespoon | tbsp; teaspoon | tsp; oil_barrel bbl | barrel;
    second 秒钟 秒 초 | sec сек секунд секунды секунда; millisecond 毫秒 | msec; minute 分钟 分間 分 분 |
    min minuten minuto
    мин минут минуты минута; hour h ч 个小时 小时 時間 시간 | hr stunde stunden heure hora час часа часов;
    day d 天 日間 일 | tage tagen jour día dia день дня дней; week 周 星期 週間 | wk woche wochen semaine
    semana недель недели;
    fortnight; month 个月 ヶ月 か月 개월 | mo monat monate monaten mois meses месяц месяца месяцев;
    year 年間 年 년 | yr jahr jahre jahren ans année año ano год года лет; decade; century | centuries;
    knot; standard_atmosphere atm | atmosphere; psi; torr; mmHg; force_pound lbf | pound; dyne dyn; erg;
    horsepower hp; british_thermal_unit | btu; kilocalorie Cal 千卡 | calorie; lumen lm; lux lx; candela cd;
    weber Wb; gray Gy; kilobyte KB kb; megabyte mb; gigabyte gb; terabyte tb; milliliter ML
"""
# What pint does not know, or knows as a bare number. A capitalised name is a currency.
_OWN = """
    USD $ US$ 美元 ドル 달러 | dollar buck dólar dólares доллар доллара долларов;
    EUR € 欧元 ユーロ 유로 | euro евро; GBP £ 英镑 ポンド | pound sterling quid; JPY ¥ ￥ 円 日元 엔 | yen;
    CNY ¥ ￥ 元 人民币 위안 RMB | yuan renminbi; INR ₹ Rs | rupee; KRW ₩ 원 韩元 | won; RUB ₽ | ruble
    rouble руб рубль рубля
    рублей; BRL R$ | reais; CAD C$ CA$ $ | dollar; AUD A$ AU$ $ | dollar; NZD NZ$ $ | dollar; SGD S$ $ | dollar;
    HKD HK$ $ 港元 | dollar; MXN MX$ $ | peso; CHF | franc franken; TRY ₺ | lira; ILS ₪ | shekel; THB ฿ | baht;
    SEK | kronor; NOK | kroner; DKK | kroner; PLN zł | zloty; ZAR | rand; AED | dirham; SAR | riyal; VND
    ₫; BTC ₿ | bitcoin;
    cent ¢ 美分 | centavo centime; penny | pence; percent % ％ | pct; decibel dB; ppm; ppb; pixel px
"""
_RATES = {
    "mph": ("mile", "hour"), "kph": ("kilometer", "hour"), "kmh": ("kilometer", "hour"),
    "kmph": ("kilometer", "hour"), "mpg": ("mile", "gallon"), "rpm": ("revolution", "minute"),
    "bps": ("bit", "second"), "kbps": ("kilobit", "second"), "mbps": ("megabit", "second"),
    "gbps": ("gigabit", "second"), "MBps": ("megabyte", "second"), "GBps": ("gigabyte", "second"),
}  # fmt: skip
POWER_WORDS = {"square": 2, "sq": 2, "cubic": 3, "cu": 3, "平方": 2, "立方": 3, "제곱": 2}


def _entries(table: str) -> list[tuple[str, list[str], list[str]]]:
    entries = []
    for entry in table.split(";"):
        symbols, _, words = entry.partition("|")
        name, *signs = symbols.split()
        entries.append((name, signs, [name.lower(), *words.split()]))
    return entries


OWN_UNITS = frozenset(name for name, _, _ in _entries(_OWN))


@cache
def _tables() -> tuple[dict[str, tuple[str, ...]], dict[str, tuple[str, ...]], dict[str, tuple[str, ...]]]:
    """Readings by symbol, by word, and by symbol in lower case."""
    entries = [*_entries(_PLAIN), *_entries(_OWN)]
    for name, symbols, words in _entries(_PREFIXED):
        entries.append((name, symbols, words))
        prefixes = {prefix: list(letters) for prefix, letters in _PREFIXES.items()}
        if name in ("bit", "byte"):
            prefixes = {prefix: prefixes[prefix] for prefix in ("kilo", "mega", "giga", "tera", "peta")}
            prefixes |= {prefix: [letters] for prefix, letters in _BINARY_PREFIXES.items()}
        for prefix, marks in prefixes.items():
            signs = [mark + symbol for mark in marks for symbol in symbols or [name]]
            entries.append((prefix + name, signs, [prefix + word for word in words]))
    by_symbol: dict[str, tuple[str, ...]] = {}
    by_word: dict[str, tuple[str, ...]] = {}
    by_folded: dict[str, tuple[str, ...]] = {}
    for name, symbols, words in entries:
        if name.isupper():  # "TRY" is a currency, and "try" is not.
            symbols, words = [name, *symbols], words[name not in ("USD", "EUR", "GBP", "INR", "JPY") :]
        symbols = [symbol for symbol in symbols if symbol not in _NOT_UNITS]
        folded = [symbol.lower() for symbol in symbols if _is_told_without_case(name, symbol)]
        for table, spellings in ((by_symbol, symbols), (by_word, words), (by_folded, folded)):
            for spelling in spellings:
                table[spelling] = tuple(dict.fromkeys((*table.get(spelling, ()), name)))
    by_word["calorie"] = ("calorie", "kilocalorie")
    return by_symbol, by_word, by_folded


def _is_told_without_case(name: str, symbol: str) -> bool:
    """KG and kwh are careless spellings. PC, Mr and TV are no units."""
    if len(symbol) < 2 or name.isupper():
        return False
    return symbol[0] == "k" or symbol.endswith(("Hz", "eV", "Pa", "Wh", "iB")) or symbol in _OFTEN_IN_ANY_CASE


_OFTEN_IN_ANY_CASE = ("cm", "mm", "mg", "mL", "lb", "oz", "ft", "mW", "MW", "GW", "mAh", "mmHg", "psi", "dB")


def readings(spelling: str) -> tuple[str, ...]:
    """The units that a word or symbol may name, the likeliest first: "pounds" is a mass or money."""
    by_symbol, by_word, by_folded = _tables()
    if found := by_symbol.get(spelling):
        return found
    word = spelling.lower()
    if word == "mhz":  # Nobody who writes it so means millihertz.
        return ("megahertz",)
    return by_word.get(word) or by_folded.get(word) or by_word.get(word.removesuffix("s"), ())


def rate(spelling: str) -> tuple[str, str] | None:
    """The two units of a word such as "mph"."""
    return _RATES.get(spelling) or _RATES.get(spelling.lower())


@lru_cache(maxsize=4096)
def unit_name(spelling: str) -> str | None:
    """One name for all the spellings of a unit, or None if it is no unit. mW and MW have different names."""
    if parts := rate(spelling):
        return "/".join(parts)
    return next(iter(readings(spelling)), None)


@cache
def unspaced_spellings() -> list[str]:
    """The spellings in scripts that put no space after a unit, the longest first."""
    return sorted((each for each in _tables()[0] if "\u3040" <= each[0] <= "\ud7a3"), key=len, reverse=True)
