"""Small model-written corpora in several languages and styles."""

GERMAN = [
    "Schwarze Löcher entstehen, wenn massereiche Sterne am Ende ihres Lebens kollabieren.",
    "In dieser Arbeit untersuchen wir schwarze Löcher mit einem Radioteleskop.",
    "Die Ergebnisse zeigen, dass dunkle Materie die Galaxien zusammenhält.",
    "Mit schwarzen Löchern und dunkler Materie beschäftigt sich Anna Berger seit Jahren.",
    "Das Radioteleskop empfängt Signale aus fernen Galaxien.",
    "Für die Tomatensoße braucht man frische Kräuter und gutes Olivenöl.",
    "Wir braten das Hähnchen in Olivenöl und geben frische Kräuter dazu.",
    "Das neue Rezept für Sauerteigbrot gelingt auch ohne Hefe.",
    "Der Torwart hält den Elfmeter und die Mannschaft gewinnt die Meisterschaft.",
    "Nach dem Elfmeter feiert die Mannschaft im ausverkauften Stadion.",
]
FRENCH = [
    "Les trous noirs absorbent la lumière des étoiles voisines.",
    "Dans cet article, nous étudions un trou noir avec un radiotélescope.",
    "Les résultats montrent que la matière noire retient les galaxies.",
    "Le radiotélescope observe la matière noire et les trous noirs, selon Claire Martin.",
    "Pour la sauce tomate, il faut de l’huile d’olive et des herbes fraîches.",
    "Faites dorer le poulet dans l'huile d'olive avec des pommes de terre.",
    "Cette nouvelle recette utilise des pommes de terre et du fromage de chèvre.",
    "Le gardien de but arrête le penalty et son équipe gagne le championnat.",
    "Après le match, le gardien de but salue les supporters dans le stade.",
]
SPANISH = [
    "Los agujeros negros absorben la luz de las estrellas cercanas.",
    "En este artículo estudiamos un agujero negro con un radiotelescopio.",
    "Los resultados muestran que la materia oscura mantiene unidas las galaxias.",
    "El radiotelescopio observa la materia oscura y los agujeros negros, según Lucía Gómez.",
    "Para la salsa de tomate se necesita aceite de oliva y hierbas frescas.",
    "Doramos el pollo en aceite de oliva y añadimos la salsa de tomate.",
    "Esta nueva receta lleva queso de cabra y pan integral.",
    "El portero detiene el penalti y su equipo gana la liga de campeones.",
    "Después del partido, el portero saluda a los aficionados en el estadio.",
]
CHINESE = [
    "我们用射电望远镜观测黑洞和引力波。",
    "黑洞周围的星系含有大量暗物质。",
    "这道菜需要橄榄油和番茄酱。",
    "先把鸡肉放进橄榄油里煎，再加入番茄酱。",
]
JAPANESE = [
    "電波望遠鏡でブラックホールを観測しました。",
    "ブラックホールは銀河の中心にあります。",
    "オリーブオイルで鶏肉を焼きます。",
    "トマトソースにはオリーブオイルを使います。",
]
ARABIC = [
    "تبتلع الثقوب السوداء الضوء القادم من النجوم القريبة.",
    "يرصد التلسكوب الثقوب السوداء في مركز المجرة.",
    "نحتاج إلى زيت الزيتون من أجل صلصة الطماطم.",
    "يطهى الدجاج في زيت الزيتون مع الثوم.",
]
RUSSIAN = [
    "Чёрные дыры поглощают свет соседних звёзд.",
    "Телескоп наблюдает чёрные дыры в центре галактики.",
    "Для соуса нужно оливковое масло и свежие томаты.",
]
HINDI = [
    "वैज्ञानिक दूरबीन से आकाशगंगा का अध्ययन करते हैं।",
    "हमारी आकाशगंगा में अरबों तारे हैं।",
    "इस सब्ज़ी में टमाटर और प्याज़ डाले जाते हैं।",
]
THAI = ["หลุมดำ ดูดกลืนแสงจากดาวฤกษ์", "กล้องโทรทรรศน์ ใช้สังเกต หลุมดำ", "น้ำมันมะกอก ใช้ทำอาหาร"]

TICKETS = [
    "VPN down again",
    "Cannot connect to the VPN from home office",
    "Password reset needed for jdoe@example.com",
    "Hi team, my password reset link has expired. Thanks, Priya Nair",
    "kubectl: nginx pod OOMKilled",
    "Printer shows a paper jam, error 0x8007",
    "Paper jam in the 3rd floor printer",
    "Credit card was charged twice, see https://example.com/invoice?id=7",
    "Please update the credit card on my user account",
    "SQL timeout in report_v2.sql",
    "Laptop battery drains overnight",
    "Need a replacement for the laptop battery",
]
PRODUCTS = [
    "USB-C Hub 7-in-1 HDMI 4K",
    "Adidas Ultraboost 22 Running Shoes",
    "Nike Pegasus 40 Running Shoes, Black",
    "Le Creuset Dutch Oven 5.5 qt",
    "De'Longhi La Specialista Espresso Machine",
    "Breville Bambino Espresso Machine, Stainless Steel",
    "Logitech MX Master 3S Wireless Mouse",
    "Ergonomic Wireless Mouse with USB Receiver",
    "Lamborghini Gallardo Spyder 1:18",
    "Ceiling Fan with LED Light",
    "Dolce & Gabbana Eau de Toilette 100 ml",
    "Samsung Galaxy S24 Phone Case",
]
