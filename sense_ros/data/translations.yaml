# Common words in German, Spanish, French, Chinese and Japanese. Training asks for them now and then, and learns from
# them what a change of language does to any word.
person: Person, persona, personne, 人, 人物
man: Mann, hombre, homme, 男人, 男性
woman: Frau, mujer, femme, 女人, 女性
child: Kind, niño, enfant, 孩子, 子供
pedestrian: Fußgänger, peatón, piéton, 行人, 歩行者
cyclist: Radfahrer, ciclista, cycliste, 骑自行车的人, サイクリスト
bicycle: Fahrrad, bicicleta, vélo, 自行车, 自転車
car: Auto, coche, voiture, 汽车, 車
vehicle: Fahrzeug, vehículo, véhicule, 车辆, 車両
motorcycle: Motorrad, motocicleta, moto, 摩托车, オートバイ
bus: Omnibus, autobús, autocar, 公交车, バス
truck: Lastwagen, camión, camion, 卡车, トラック
train: Zug, tren, 火车, 電車
airplane: Flugzeug, avión, avion, 飞机, 飛行機
boat: Schiff, barco, bateau, 船, ボート
traffic light: Ampel, semáforo, feu de circulation, 红绿灯, 信号機
traffic sign: Verkehrsschild, señal de tráfico, panneau de signalisation, 交通标志, 道路標識
pole: Pfosten, poste, poteau, 杆子, ポール
road: Straße, carretera, chaussée, 道路, 車道
sidewalk: Gehweg, acera, trottoir, 人行道, 歩道
building: Gebäude, edificio, bâtiment, 建筑物, 建物
house: Haus, casa, maison, 房子, 家
bridge: Brücke, puente, pont, 桥, 橋
fence: Zaun, valla, clôture, 栅栏, フェンス
sky: Himmel, cielo, ciel, 天空, 空
tree: Baum, árbol, arbre, 树, 木
grass: Gras, césped, herbe, 草地, 芝生
water: Wasser, agua, eau, 水, 水面
snow: Schnee, nieve, neige, 雪
mountain: Berg, montaña, montagne, 山
bench: Sitzbank, banco, banc, 长椅, ベンチ
dog: Hund, perro, chien, 狗, 犬
cat: Katze, gato, 猫, ネコ
bird: Vogel, pájaro, oiseau, 鸟, 鳥
horse: Pferd, caballo, cheval, 马, 馬
cow: Kuh, vaca, vache, 奶牛, 牛
wall: Wand, pared, mur, 墙, 壁
floor: Fußboden, suelo, plancher, 地板, 床面
ceiling: Zimmerdecke, techo, plafond, 天花板, 天井
door: Tür, puerta, porte, 门, ドア
window: Fenster, ventana, fenêtre, 窗户, 窓
stairs: Treppe, escalera, escalier, 楼梯, 階段
table: Tisch, mesa, 桌子, テーブル
chair: Stuhl, silla, chaise, 椅子, いす
sofa: sofá, canapé, 沙发, ソファ
bed: Bett, cama, ベッド
cabinet: Schrank, armario, placard, 柜子, 戸棚
shelves: Regal, estantería, étagère, 架子, 棚
lamp: Lampe, lámpara, 灯, ランプ
curtain: Vorhang, cortina, rideau, 窗帘, カーテン
box: Kiste, caja, boîte, 箱子, 箱
bag: Tasche, bolsa, sac, 包, かばん
bottle: Flasche, botella, bouteille, 瓶子, ボトル
cup: Tasse, taza, 杯子, カップ
book: Buch, libro, livre, 书, 本
television: Fernseher, televisor, téléviseur, 电视, テレビ
refrigerator: Kühlschrank, nevera, réfrigérateur, 冰箱, 冷蔵庫
trash can: Mülleimer, papelera, poubelle, 垃圾桶, ゴミ箱
shoe: Schuh, zapato, chaussure, 鞋, 靴
wheel: Rad, rueda, roue, 车轮, 車輪
