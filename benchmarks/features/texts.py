"""Made-up text and files. The same seed gives the same ones."""

import csv
import io
import itertools
import random
from datetime import date, timedelta

ENGLISH = """the a to of and for we our how should is what in with can this that customer price plan
team market report budget contract launch revenue supplier hiring forecast product quarter risk
invoice meeting growth review database deadline warehouse campaign feedback discount onboarding
migration retention shipping compliance roadmap inventory partnership subscription negotiate
summarise translate compare estimate Shanghai Berlin Python spreadsheet margin payroll"""
CHINESE = """的 我们 如何 客户 是否 需要 价格 计划 团队 市场 报告 预算 合同 发布 收入 供应商
产品 季度 风险 发票 会议 增长 审核 数据库 仓库 营销 反馈 折扣 迁移 留存 物流 合规 库存 合作
招聘 预测 订阅 谈判 总结 翻译 比较 估算 上海 深圳 表格 毛利 工资 现金流"""
CITIES = ["Berlin", "Lima", "Oslo", "Lagos", "Austin", "上海", "深圳", "成都"]
COLUMNS = ["Order", "Customer", "City", "Day", "Price", "Quantity", "Paid", "Comment"]
NAMES = 10_000


class Author(random.Random):
    """Draws words by Zipf's law, from a business vocabulary with a long tail of names."""

    def __init__(self, seed):
        super().__init__(seed)
        syllables = [first + second for first in "bdfgklmnprstv" for second in "aeiou"]
        characters = [chr(code) for code in range(0x4E00, 0x5600)]
        self.english = ENGLISH.split() + self.names(syllables, 3)
        self.chinese = CHINESE.split() + self.names(characters, 2)
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, NAMES + 1)))

    def names(self, parts, length):
        return ["".join(self.choices(parts, k=length)) for _ in range(NAMES)]

    def text(self, words, chinese=None):
        """About that many words. One text in three is Chinese, unless told."""
        count = self.randint(words // 2 + 1, words * 3 // 2)
        ranks = self.choices(range(NAMES), cum_weights=self.weights, k=count)
        if self.random() < 1 / 3 if chinese is None else chinese:
            return "".join(self.chinese[rank] for rank in ranks) + "。"
        return " ".join(self.english[rank] for rank in ranks).capitalize() + "."

    def name(self):
        return f"{self.text(2)[:-1]} {self.randrange(10**6)}"

    def document(self, pages):
        chinese = self.random() < 1 / 3
        each = ("\n\n".join(self.text(80, chinese) for _ in range(5)) for _ in range(pages))
        return "\f".join(each).encode()

    def order(self, number):
        day = date(2025, 1, 1) + timedelta(self.randrange(700))
        price, paid = self.randrange(100, 10**5) / 100, self.random() < 0.8
        who = (self.choice(self.english[100:600]).title(), self.choice(CITIES))
        values = (number, *who, str(day), price, self.randint(1, 40), paid, self.text(15))
        return dict(zip(COLUMNS, values, strict=True))

    def orders_csv(self, count):
        """It ends with a row of totals, as people's sheets do."""
        writer = csv.DictWriter(file := io.StringIO(), COLUMNS)
        writer.writeheader()
        writer.writerows(orders := [self.order(number) for number in range(1, count + 1)])
        writer.writerow({"Order": "Total", "Quantity": sum(row["Quantity"] for row in orders)})
        return file.getvalue().encode()
