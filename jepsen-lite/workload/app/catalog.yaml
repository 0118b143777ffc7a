currencies: [gold]
items:
  token: {}
starter: {currencies: {gold: 1000}}
shop:
  token: {cost: {gold: 1}, grant: {items: {token: 1}}}
